floors = Los pisos van del 1 al { $floors }.
chosen = El ascensor te llevará al piso { $floor }.
busy = El ascensor está ocupado.
nobody = El ascensor no encuentra a nadie a quien sujetar.
let-go = El ascensor te suelta ({ $why }).
help-floor = floor NÚMERO: elegir adónde te lleva el ascensor
