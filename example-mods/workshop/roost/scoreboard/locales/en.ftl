score = Round { $round }: { $teams }
won = { $score }, { $team } wins
drawn = { $score }, a draw
best = Best: { $players }
nobody = Nobody has scored yet
