closed = El paso a { $zone } está cerrado por ahora.
