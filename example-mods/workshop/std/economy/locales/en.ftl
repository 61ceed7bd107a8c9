help-wallet = wallet: see your coins, and where the last ones went
help-money = money NAME [give|take AMOUNT [CURRENCY]]: show or change what someone has

wallet = { $coins ->
    [one] One coin
   *[other] { $coins } coins
  }
