too-soon = You have had today's coins. There are more in { $hours } h.
collected = Here are { $coins } coins, for day { $days }.
nobody = Nobody has collected yet.
ranking = Days collected:
help-daily = collect today's coins
help-top = who has collected on most days
