help-inventory = inventory: mira, equipa y suelta tus objetos
help-trade = trade NOMBRE: intercambia objetos con quien escriba lo mismo
help-items = items NOMBRE [give|take CANTIDAD TIPO]: muestra o cambia lo que tiene alguien

inventory = Tus objetos
container = { $rows ->
    [one] La primera fila se guarda aquí.
   *[other] Las primeras { $rows } filas se guardan aquí.
  } El resto es tuyo.
equip = Equipar
unequip = Guardar
drop-one = Soltar uno
drop-all = Soltar todos
back = Volver
picked-up = Recoges { $item } ×{ $count }.
no-account = Necesitas una cuenta para tener objetos.

trade-nobody = Nombra a otra persona que esté aquí.
trade-asked = { $name } quiere intercambiar. Escribe `trade { $name }`.
trade-waiting = Has propuesto un intercambio a { $name }.
trade-with = Intercambio con { $name }
trade-accept = Aceptar
trade-they-accept = { $name } acepta
trade-they-decide = { $name } no ha aceptado
trade-you-give = Das { $item } ×{ $count }
trade-you-get = Recibes { $item } ×{ $count }
trade-offer = Ofrecer { $item }
trade-no-more = No puedes ofrecer más de eso.
trade-done = Intercambio hecho.
trade-failed = El intercambio ha fallado y nada se ha movido. A alguien le faltan los objetos o el espacio.
trade-cancelled = Intercambio cancelado.
