sign-lift = El ascensor: haz clic en el poste azul y te subirá. Escribe antes /floor 2 para llegar más alto. Baja de la repisa con WASD.
sign-squads = El patio de armas: arrastra un recuadro sobre tus soldados y haz clic derecho donde deban ir. /recruit recluta otra escuadra.
sign-pitch = Captura la bandera: escribe /play. Lleva la bandera rival a tu base y haz clic en un rival para devolverlo a la suya. /resign para salir.
sign-gate = La puerta sur: haz clic para abrirla. Tras el puente vive un lobo, así que lleva espada. El pozo cura y el curtidor compra pieles.
