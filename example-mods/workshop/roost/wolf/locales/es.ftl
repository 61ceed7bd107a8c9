item-pelt = Piel de lobo
