too-soon = Ya has cobrado las monedas de hoy. Habrá más en { $hours } h.
collected = Aquí tienes { $coins } monedas, por el día { $days }.
nobody = Nadie ha cobrado todavía.
ranking = Días cobrados:
help-daily = cobrar las monedas de hoy
help-top = quién ha cobrado más días
