item-apple = Manzana
item-sword = Espada

for-sale = En venta
price = { $coins ->
    [one] Una moneda
   *[other] { $coins } monedas
  }
sold = Vendido. Está en tu inventario (`inventory`).
