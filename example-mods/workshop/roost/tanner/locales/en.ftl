no-pelts = I pay { $price } coins for a pelt. The wolf lives over the bridge, past the south gate.
paid = Fine work. Here are { $coins } coins.
