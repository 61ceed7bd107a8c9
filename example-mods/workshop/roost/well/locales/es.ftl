drank = { $points ->
    [0] El agua está fresca. Cura a los heridos.
   *[other] Bebes y recuperas { $points } de vida.
  }
