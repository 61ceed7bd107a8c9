no-such-pet = No pet nearby is called { $name }, and it is not an action.
help-call = call [PET] [ACTION [TARGET]]: command the pets nearby, as in `call dog fetch ball`
