help-health = health: count your hit points
help-sethealth = sethealth NAME POINTS: hurt or heal someone

health = Health
points = You have { $points } of { $max } hit points.
you-are-dead = You are dead.
