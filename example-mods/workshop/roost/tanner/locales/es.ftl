no-pelts = Pago { $price } monedas por cada piel. El lobo vive al otro lado del puente, tras la puerta sur.
paid = Buen trabajo. Aquí tienes { $coins } monedas.
