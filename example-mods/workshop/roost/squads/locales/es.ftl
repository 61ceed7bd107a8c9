no-soldiers = No tienes soldados. Escribe `recruit` para reclutarlos.
selected = Seleccionados: { $count }
stuck = Un soldado no encuentra el camino.
arrived = Tu escuadra ha llegado.
help-recruit = reclutar una escuadra a tu lado
