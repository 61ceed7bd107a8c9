help-notices = notices: di a todos lo que ofreces o buscas

new-notice = Un aviso nuevo
sort = Tipo
i-offer = Oferta
i-want = Demanda
title = Título
minutes = Minutos
announce = Anunciar

board = Avisos
offered = Ofrezco: { $title } ({ $name })
wanted = Busco: { $title } ({ $name })
yours-is-up = Tu aviso está publicado.
