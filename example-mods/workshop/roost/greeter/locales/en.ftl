welcome = { $visits ->
    [1] Welcome, { $name }! Type /help to see what you can do.
   *[other] Welcome back, { $name }! This is visit { $visits }.
  }
