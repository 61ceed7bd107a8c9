help-notices = notices: tell everyone what you offer or want

new-notice = A new notice
sort = Sort
i-offer = Offer
i-want = Want
title = Title
minutes = Minutes
announce = Announce

board = Notices
offered = Offered: { $title } ({ $name })
wanted = Wanted: { $title } ({ $name })
yours-is-up = Your notice is up.
