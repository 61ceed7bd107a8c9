item-pelt = Wolf pelt
