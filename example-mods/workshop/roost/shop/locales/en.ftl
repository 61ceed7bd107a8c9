item-apple = Apple
item-sword = Sword

for-sale = For sale
price = { $coins ->
    [one] One coin
   *[other] { $coins } coins
  }
sold = Sold. It is in your `inventory`.
