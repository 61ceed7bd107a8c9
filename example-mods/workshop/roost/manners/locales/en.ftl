silenced = You are silenced for { $minutes } min more.
may-speak = You may speak again.
