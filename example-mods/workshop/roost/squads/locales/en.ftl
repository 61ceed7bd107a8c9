no-soldiers = You have no soldiers. Type `recruit` to raise some.
selected = { $count } selected
stuck = A soldier has no way there.
arrived = Your squad has arrived.
help-recruit = raise a new squad beside you
