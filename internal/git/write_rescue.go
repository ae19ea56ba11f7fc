package git

// rescueTable has the commands that only rescue runs.
var rescueTable = map[Op]row{}
