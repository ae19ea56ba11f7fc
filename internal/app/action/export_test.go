package action

// Defaults lets action.yml be held to the code.
var Defaults = defaults
