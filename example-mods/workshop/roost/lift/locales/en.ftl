floors = The floors are 1 to { $floors }.
chosen = The lift will take you to floor { $floor }.
busy = The lift is busy.
nobody = The lift finds nobody that it can hold.
let-go = The lift lets go: { $why }.
help-floor = floor NUMBER: choose where the lift takes you
