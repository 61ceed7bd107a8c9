help-health = health: cuenta tus puntos de vida
help-sethealth = sethealth NOMBRE PUNTOS: hiere o cura a alguien

health = Vida
points = Tienes { $points } de { $max } puntos de vida.
you-are-dead = Has muerto.
