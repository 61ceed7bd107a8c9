drank = { $points ->
    [0] The water is cool. It heals those who are hurt.
   *[other] You drink, and gain { $points } health.
  }
