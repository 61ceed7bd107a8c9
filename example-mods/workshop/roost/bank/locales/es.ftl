balance = Tienes { $coins } monedas.
pay-usage = Prueba con `pay NOMBRE MONEDAS`.
yours-already = Esas monedas ya son tuyas.
you-paid = Has pagado { $coins } monedas a { $name } y te quedan { $left }.
paid-you = { $name } te ha pagado { $coins } monedas.
help-balance = contar tus monedas
help-pay = pay NOMBRE MONEDAS: dar monedas a alguien, esté o no
