help-inventory = inventory: see, equip and drop your items
help-trade = trade NAME: swap items with someone who types the same
help-items = items NAME [give|take COUNT KIND]: show or change what someone has

inventory = Your items
container = { $rows ->
    [one] The top row is stored here.
   *[other] The top { $rows } rows are stored here.
  } The rest is yours.
equip = Equip
unequip = Put away
drop-one = Drop one
drop-all = Drop all
back = Back
picked-up = You pick up { $item } ×{ $count }.
no-account = You need an account to keep items.

trade-nobody = Name another player who is here.
trade-asked = { $name } wants to trade. Type `trade { $name }`.
trade-waiting = You have asked { $name } to trade.
trade-with = Trade with { $name }
trade-accept = Accept
trade-they-accept = { $name } accepts
trade-they-decide = { $name } has not accepted
trade-you-give = You give { $item } ×{ $count }
trade-you-get = You get { $item } ×{ $count }
trade-offer = Offer { $item }
trade-no-more = You can offer no more of that.
trade-done = The trade is done.
trade-failed = The trade has failed, and nothing has moved. One of you lacks the items or the room.
trade-cancelled = The trade is off.
