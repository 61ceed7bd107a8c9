balance = You have { $coins } coins.
pay-usage = Try `pay NAME COINS`.
yours-already = Those coins are yours already.
you-paid = You paid { $name } { $coins } coins, and have { $left }.
paid-you = { $name } paid you { $coins } coins.
help-balance = count your coins
help-pay = pay NAME COINS: hand coins to someone, here or away
