help-wallet = wallet: mira tus monedas y adónde fueron las últimas
help-money = money NOMBRE [give|take CANTIDAD [MONEDA]]: muestra o cambia lo que tiene alguien

wallet = { $coins ->
    [one] Una moneda
   *[other] { $coins } monedas
  }
