for-you = ¡Una manzana para ti, { $name }!
