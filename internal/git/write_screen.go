package git

// screenTable has the commands with which save decides which files may go.
var screenTable = map[Op]row{}
