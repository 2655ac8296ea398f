package arrow

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"elbow/loaders/internal/format"

	flatbuffers "github.com/google/flatbuffers/go"

	"elbow/analysis/work"
	"elbow/loaders/internal/source"
)

const lengthBytes = 4

var errTruncated = errors.New("the Arrow file is truncated")

// formatName names the format in errors.
const formatName = "Arrow file"

// storedMessage is verified metadata and the location of its body.
type storedMessage struct {
	metadata               []byte
	bodyOffset, bodyLength int64
}

// messageIndex lists the messages of a file or a stream, and supplies them as an ipc.MessageReader.
type messageIndex struct {
	reader   *io.SectionReader
	messages []storedMessage
	rowCount int
}

// readIndex reads the metadata of every message, and none of the bodies.
func readIndex(ctx context.Context, file *source.File) (*messageIndex, error) {
	reader, err := file.RandomAccess(work.WithoutProgress(ctx))
	if err != nil {
		return nil, err
	}
	index := &messageIndex{reader: reader}
	if string(file.Head[:len(continuationMarker)]) != continuationMarker {
		return index, index.addFileMessages(ctx)
	}
	for offset := int64(0); offset < reader.Size() && err == nil; {
		offset, err = index.addMessageAt(offset)
		err = cmp.Or(err, ctx.Err())
	}
	return index, err
}

// addFileMessages adds the schema and the blocks that the footer lists.
func (x *messageIndex) addFileMessages(ctx context.Context) error {
	const blockBytes = 24
	trailerOffset := x.reader.Size() - lengthBytes - int64(len(fileMagic))
	trailer, err := x.readBytes(trailerOffset, lengthBytes+int64(len(fileMagic)))
	if err != nil || string(trailer[lengthBytes:]) != fileMagic {
		return fmt.Errorf("%w: it has no footer", errTruncated)
	}
	footerLength := int64(binary.LittleEndian.Uint32(trailer))
	buffer, err := x.readBytes(trailerOffset-footerLength, footerLength)
	if err != nil {
		return err
	}
	footer, usedBytes := getRootTable(buffer), int64(0)
	if _, err := x.addMessage(wrapSchema(footer, byte(ipc.MessageSchema)), 0); err != nil {
		return err
	}
	for _, field := range []int{footerDictionaries, footerBatches} {
		start, count := footer.getVector(field)
		for i := range count {
			offset := footer.GetInt64(start + flatbuffers.UOffsetT(i*blockBytes))
			end, err := x.addMessageAt(offset)
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return err
			} else if usedBytes += end - offset; usedBytes > x.reader.Size() {
				return format.NewDamageError(formatName, "its blocks overlap")
			}
		}
	}
	return nil
}

func (x *messageIndex) checkRange(offset, length int64) error {
	if offset < 0 || length < 0 || length > x.reader.Size()-offset {
		return errTruncated
	}
	return nil
}

func (x *messageIndex) readBytes(offset, length int64) ([]byte, error) {
	if err := cmp.Or(x.checkRange(offset, length), source.CheckMemory(float64(length))); err != nil || length == 0 {
		return nil, err
	}
	buffer := make([]byte, length)
	_, err := x.reader.ReadAt(buffer, offset)
	return buffer, source.TrimPathError(err)
}

// addMessageAt adds the message at offset and returns its end, which is the end of the file for the
// message that closes a stream.
func (x *messageIndex) addMessageAt(offset int64) (end int64, err error) {
	prefix, err := x.readBytes(offset, lengthBytes)
	if err == nil && string(prefix) == continuationMarker { // files before Arrow 0.15 lack it
		offset += lengthBytes
		prefix, err = x.readBytes(offset, lengthBytes)
	}
	if err != nil {
		return 0, err
	}
	length := int64(binary.LittleEndian.Uint32(prefix))
	if length == 0 {
		return x.reader.Size(), nil
	}
	metadata, err := x.readBytes(offset+lengthBytes, length)
	if err != nil {
		return 0, err
	}
	return x.addMessage(metadata, offset+lengthBytes+length)
}

func (x *messageIndex) addMessage(metadata []byte, bodyOffset int64) (end int64, err error) {
	root, v := getRootTable(metadata), newVerifier(metadata)
	header, bodyLength := root.getTable(messageHeader), root.GetInt64Slot(getSlot(messageBodyLength), 0)
	if err := x.checkRange(bodyOffset, bodyLength); err != nil {
		return 0, err
	}
	switch headerType := ipc.MessageType(root.GetByteSlot(getSlot(messageHeaderType), 0)); headerType {
	case ipc.MessageSchema:
		err = cmp.Or(v.verifyFields(header, schemaFields, 0), v.verifyPairs(header, schemaMetadata))
	case ipc.MessageDictionaryBatch:
		err = verifyBatch(header.getTable(dictionaryData))
	case ipc.MessageRecordBatch:
		err = cmp.Or(verifyBatch(header), x.addRowCount(header.GetInt64Slot(getSlot(batchLength), 0), bodyLength))
	default:
		return 0, fmt.Errorf("an Arrow message of type %s is not supported; save the data as a table", headerType)
	}
	if err := cmp.Or(err, v.verifyPairs(root, messageMetadata)); err != nil {
		return 0, format.NewDamageError(formatName, "%w", err)
	}
	x.messages = append(x.messages, storedMessage{metadata, bodyOffset, bodyLength})
	return bodyOffset + bodyLength, nil
}

// addRowCount counts the rows of a batch, which the length of its body bounds loosely.
func (x *messageIndex) addRowCount(rowCount, bodyLength int64) error {
	const freeRowCount, maxRowsPerByte = 1 << 20, 1 << 13
	if rowCount < 0 || rowCount > freeRowCount+maxRowsPerByte*bodyLength || rowCount > int64(source.MaxRows-x.rowCount) {
		return fmt.Errorf("a batch of %d bytes declares %d rows", bodyLength, rowCount)
	}
	x.rowCount += int(rowCount)
	return nil
}

// Message returns the next message with its body, or io.EOF.
func (x *messageIndex) Message() (*ipc.Message, error) {
	if len(x.messages) == 0 {
		return nil, io.EOF
	}
	next := x.messages[0]
	x.messages = x.messages[1:]
	body, err := x.readBytes(next.bodyOffset, next.bodyLength)
	if err != nil {
		return nil, err
	}
	return ipc.NewMessage(memory.NewBufferBytes(next.metadata), memory.NewBufferBytes(body)), nil
}

// Retain does nothing, since the garbage collector owns the messages.
func (*messageIndex) Retain() {}

// Release does nothing, since the garbage collector owns the messages.
func (*messageIndex) Release() {}

// limitedAllocator bounds the decompressed buffers, whose sizes the file declares.
type limitedAllocator struct {
	memory.GoAllocator
	remainingBytes int64
	// err is the cause of the panic that Allocate raises, which arrow-go reports only as text.
	err error
}

// Allocate panics if size is over the limit, since the interface has no error.
func (a *limitedAllocator) Allocate(size int) []byte {
	a.err = source.CheckMemory(float64(size))
	if a.remainingBytes -= int64(size); a.remainingBytes < 0 {
		a.err = source.ErrDecompressionLimit
	}
	if a.err != nil {
		panic(a.err)
	}
	return a.GoAllocator.Allocate(size)
}

// Reallocate returns a copy of buffer with the given size.
func (a *limitedAllocator) Reallocate(size int, buffer []byte) []byte {
	resized := a.Allocate(size)
	copy(resized, buffer)
	return resized
}
