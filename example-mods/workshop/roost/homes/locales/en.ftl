help-sethome = sethome [NAME]: remember where you stand
help-delhome = delhome [NAME]: forget a home
help-home = home [NAME]: go there, for a fee

home-set = Your home `{ $name }` is here.
home-forgotten = That home is forgotten.
home-reached = You are home.
home-paid = You are home. That was { $coins ->
    [one] one coin.
   *[other] { $coins } coins.
  }
no-home = You have no home. Make one with `sethome`.
too-many = You have all the homes that you may: { $homes }. Move one, or `delhome` it.
bad-name = A home's name is one word of up to { $longest } letters and digits.
which-home = Which home?
name-one = Name one of your homes: { $homes }.
