package arrow

import (
	"cmp"
	"errors"

	flatbuffers "github.com/google/flatbuffers/go"

	"elbow/loaders/internal/source"
)

// The indices of fields in the tables of Message.fbs, Schema.fbs and File.fbs.
const (
	messageVersion, messageHeaderType, messageHeader, messageBodyLength, messageMetadata = 0, 1, 2, 3, 4

	footerVersion, footerSchema, footerDictionaries, footerBatches = 0, 1, 2, 3

	schemaFields, schemaMetadata                   = 1, 2
	fieldName, fieldChildren, fieldMetadata        = 0, 5, 6
	batchLength, batchBuffers, batchVariadicCounts = 0, 2, 4
	dictionaryData                                 = 1
	pairKey, pairValue                             = 0, 1
)

// table is a FlatBuffers table. Its methods panic on an offset outside the buffer.
type table struct{ flatbuffers.Table }

func getRootTable(buffer []byte) table {
	return table{flatbuffers.Table{Bytes: buffer, Pos: flatbuffers.GetUOffsetT(buffer)}}
}

func getSlot(field int) flatbuffers.VOffsetT {
	return flatbuffers.VOffsetT((flatbuffers.VtableMetadataFields + field) * flatbuffers.SizeVOffsetT)
}

func (t table) getTable(field int) table {
	return t.followOffset(t.Pos + flatbuffers.UOffsetT(t.Offset(getSlot(field))))
}

func (t table) followOffset(position flatbuffers.UOffsetT) table {
	return table{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(position)}}
}

// getVector returns the position of the first element of a vector or a string, and its length.
func (t table) getVector(field int) (start flatbuffers.UOffsetT, length int) {
	offset := flatbuffers.UOffsetT(t.Offset(getSlot(field)))
	if offset == 0 {
		return 0, 0
	}
	return t.Vector(offset), t.VectorLen(offset)
}

var errMetadataSize = errors.New("its metadata declares more than it holds")

// verifier walks metadata before arrow-go does, which allocates by the declared lengths and follows
// cyclic offsets. Neither failure can be recovered from.
type verifier struct{ remainingBytes int }

func newVerifier(buffer []byte) *verifier {
	const maxSharingFactor = 16 // a writer may store equal strings once
	return &verifier{remainingBytes: maxSharingFactor * len(buffer)}
}

func (v *verifier) consumeVector(t table, field, elementBytes int) error {
	_, length := t.getVector(field)
	if v.remainingBytes -= length * elementBytes; v.remainingBytes < 0 {
		return errMetadataSize
	}
	return nil
}

// visitTables passes each table of a vector to visit.
func (v *verifier) visitTables(t table, field int, visit func(table) error) error {
	const minTableBytes = 16
	err := v.consumeVector(t, field, minTableBytes)
	start, length := t.getVector(field)
	for i := 0; i < length && err == nil; i++ {
		err = visit(t.followOffset(start + flatbuffers.UOffsetT(i*flatbuffers.SizeUOffsetT)))
	}
	return err
}

func (v *verifier) verifyPairs(t table, field int) error {
	return v.visitTables(t, field, func(pair table) error {
		return cmp.Or(v.consumeVector(pair, pairKey, 1), v.consumeVector(pair, pairValue, 1))
	})
}

// verifyFields checks a vector of fields that is inside depth others.
func (v *verifier) verifyFields(t table, field, depth int) error {
	if depth > source.MaxDepth {
		return errors.New("its fields are cyclic, or nested too deeply")
	}
	return v.visitTables(t, field, func(child table) error {
		return cmp.Or(v.consumeVector(child, fieldName, 1), v.verifyPairs(child, fieldMetadata), v.verifyFields(child, fieldChildren, depth+1))
	})
}

// verifyBatch checks the declared number of buffers of each string view.
func verifyBatch(batch table) error {
	_, bufferCount := batch.getVector(batchBuffers)
	start, length := batch.getVector(batchVariadicCounts)
	for i := range length {
		if count := batch.GetUint64(start + flatbuffers.UOffsetT(i*flatbuffers.SizeInt64)); count > uint64(min(bufferCount, len(batch.Bytes))) {
			return errMetadataSize
		}
	}
	return nil
}

// wrapSchema returns a message with the schema of footer. Some writers put no valid schema message
// at the start of a file.
func wrapSchema(footer table, headerType byte) []byte {
	builder := flatbuffers.NewBuilder(len(footer.Bytes))
	// An offset of a builder counts back from the end of its buffer.
	schema := builder.CreateByteVector(footer.Bytes) - flatbuffers.SizeUOffsetT - footer.getTable(footerSchema).Pos
	builder.StartObject(messageHeader + 1)
	builder.PrependUOffsetTSlot(messageHeader, schema, 0)
	builder.PrependInt16Slot(messageVersion, footer.GetInt16Slot(getSlot(footerVersion), 0), 0)
	builder.PrependByteSlot(messageHeaderType, headerType, 0)
	builder.Finish(builder.EndObject())
	return builder.FinishedBytes()
}
