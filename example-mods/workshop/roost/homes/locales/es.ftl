help-sethome = sethome [NOMBRE]: recuerda dónde estás
help-delhome = delhome [NOMBRE]: olvida un hogar
help-home = home [NOMBRE]: ve allí, pagando una tarifa

home-set = Tu hogar `{ $name }` está aquí.
home-forgotten = Ese hogar queda olvidado.
home-reached = Estás en casa.
home-paid = Estás en casa. Ha costado { $coins ->
    [one] una moneda.
   *[other] { $coins } monedas.
  }
no-home = No tienes hogar. Crea uno con `sethome`.
too-many = Ya tienes todos los hogares que puedes: { $homes }. Mueve uno, o usa `delhome`.
bad-name = El nombre de un hogar es una palabra de hasta { $longest } letras y cifras.
which-home = ¿Qué hogar?
name-one = Nombra uno de tus hogares: { $homes }.
