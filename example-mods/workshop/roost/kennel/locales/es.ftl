no-such-pet = Ninguna mascota cercana se llama { $name }, y no es una acción.
help-call = call [MASCOTA] [ACCIÓN [OBJETIVO]]: dar órdenes a las mascotas cercanas, como en `call dog fetch ball`
