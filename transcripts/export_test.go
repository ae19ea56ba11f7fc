package transcripts

import "reflect"

// RecordTypes are the records as they are encoded, by their type's name.
var RecordTypes = map[string]reflect.Type{
	runType: reflect.TypeFor[runRecord](), probeType: reflect.TypeFor[probeRecord](),
	verdictType: reflect.TypeFor[verdictRecord](), endType: reflect.TypeFor[endRecord](),
}
