closed = The way to { $zone } is closed for now.
