welcome = { $visits ->
    [1] ¡Hola, { $name }! Escribe /help para ver qué puedes hacer.
   *[other] ¡Hola de nuevo, { $name }! Esta es tu visita número { $visits }.
  }
