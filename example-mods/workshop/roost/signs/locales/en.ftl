sign-lift = The lift: click the blue post, and it carries you up. Type /floor 2 first to go higher. Walk off the ledge with WASD.
sign-squads = The parade ground: drag a box round your soldiers, then right-click where they should go. /recruit raises a new squad.
sign-pitch = Capture the flag: type /play. Bring the other team's flag to your base, and click a rival to send them home. /resign leaves.
sign-gate = The south gate: click it to open. Over the bridge lives a wolf, so take a sword. The well heals, and the tanner buys pelts.
