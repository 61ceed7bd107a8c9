for-you = An apple for you, { $name }!
