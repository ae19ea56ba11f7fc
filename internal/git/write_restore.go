package git

// restoreTable has the commands that only restore runs.
var restoreTable = map[Op]row{}
