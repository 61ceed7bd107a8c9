score = Ronda { $round }: { $teams }
won = { $score }, gana { $team }
drawn = { $score }, empate
best = Mejores: { $players }
nobody = Nadie ha anotado todavía
