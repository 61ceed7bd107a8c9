silenced = No puedes hablar durante { $minutes } min más.
may-speak = Ya puedes volver a hablar.
