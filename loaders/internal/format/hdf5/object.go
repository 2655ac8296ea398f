package hdf5

import (
	"cmp"
	"errors"
)

// messageType identifies a message of an object header.
type messageType int

const (
	dataspaceMessage       messageType = 0x01
	linkInfoMessage        messageType = 0x02
	datatypeMessage        messageType = 0x03
	oldFillValueMessage    messageType = 0x04
	fillValueMessage       messageType = 0x05
	linkMessage            messageType = 0x06
	externalStorageMessage messageType = 0x07
	layoutMessage          messageType = 0x08
	filterMessage          messageType = 0x0B
	attributeMessage       messageType = 0x0C
	continuationMessage    messageType = 0x10
	symbolTableMessage     messageType = 0x11
	attributeInfoMessage   messageType = 0x15
)

// headerMessage is the body of one message. A shared one holds a reference to the real body.
type headerMessage struct {
	data     []byte
	isShared bool
}

// Object is a group or a dataset. Its methods accept a nil receiver, which stands for a missing
// object. Those without an error result return a zero value on failure, and the Format of
// NewFormat then reports the first such failure. Objects are not safe for concurrent use.
type Object struct {
	file     *file
	messages map[messageType][]headerMessage
	// linkError is set if the object stands for a link that is not followed.
	linkError error

	// These cache the parsed messages.
	links      map[string]link
	attributes map[string]*attribute
	dataset    *Dataset
}

// IsGroup reports whether o can have members.
func (o *Object) IsGroup() bool {
	return o != nil && (o.messages[symbolTableMessage] != nil || o.messages[linkInfoMessage] != nil)
}

// record keeps the first failure in the file.
func (o *Object) record(err error) { o.file.err = cmp.Or(o.file.err, err) }

// headerParser collects the messages in the blocks of one object header.
type headerParser struct {
	object                       *Object
	isVersion2, hasCreationOrder bool
	// pending lists the continuation blocks that are not yet read.
	pending []extent
}

// extent is a range of bytes in the file.
type extent struct{ address, size uint64 }

func (f *file) readObject(address uint64) (*Object, error) {
	if object := f.objects[address]; object != nil {
		return object, nil
	}
	p := &headerParser{object: &Object{file: f, messages: map[messageType][]headerMessage{}}}
	err := p.readFirstBlock(address)
	for visited := (visitedSet{}); err == nil && len(p.pending) > 0; p.pending = p.pending[1:] {
		block := p.pending[0]
		if err = visited.add("object header block", block.address); err != nil {
			break
		}
		if p.isVersion2 {
			err = p.parseMessages(f.readSigned("object header block", "OCHK", block.address, block.size))
		} else {
			err = p.parseMessages(f.read("object header block", block.address, block.size))
		}
	}
	if err != nil {
		return nil, err
	}
	f.objects[address] = p.object
	return p.object, nil
}

func (p *headerParser) readFirstBlock(address uint64) error {
	const structure, version1PrefixBytes, maxPrefixBytes = "object header", 16, 34
	const sizeWidthMask, hasCreationOrder, hasPhaseChange, hasTimes = 0x03, 0x04, 0x10, 0x20
	f := p.object.file
	d := f.read(structure, address, min(maxPrefixBytes, uint64(f.reader.Size())-address))
	magic := d.readBytes(4)
	if string(magic) != "OHDR" {
		if d.err == nil && magic[0] != 1 {
			d.failf("at address %d has version %d", address, magic[0])
		}
		d.skip(4) // the reference count
		p.pending = []extent{{address + version1PrefixBytes, d.readUint(4)}}
		return d.err
	}
	d.skip(1) // the version
	flags := d.readInt(1)
	p.isVersion2, p.hasCreationOrder = true, flags&hasCreationOrder != 0
	if flags&hasTimes != 0 {
		d.skip(16)
	}
	if flags&hasPhaseChange != 0 {
		d.skip(4)
	}
	size := d.readInt(1 << (flags & sizeWidthMask))
	if d.err != nil {
		return d.err
	}
	block := f.read(structure, address, uint64(d.position+size+checksumBytes))
	block.skip(d.position)
	return p.parseMessages(block)
}

// parseMessages consumes the rest of a header block.
func (p *headerParser) parseMessages(d *decoder) error {
	const isShared = 0x02
	typeBytes, paddingBytes, trailerBytes := 2, 3, 0
	if p.isVersion2 {
		typeBytes, paddingBytes, trailerBytes = 1, 0, checksumBytes
		if p.hasCreationOrder {
			paddingBytes = 2
		}
	}
	for d.remaining() >= typeBytes+3+paddingBytes+trailerBytes {
		kind, size, flags := messageType(d.readInt(typeBytes)), d.readInt(2), d.readInt(1)
		d.skip(paddingBytes)
		data := d.readBytes(size)
		if kind != continuationMessage {
			p.object.messages[kind] = append(p.object.messages[kind], headerMessage{data, flags&isShared != 0})
			continue
		}
		body := d.file.newDecoder("continuation message", data)
		p.pending = append(p.pending, extent{body.readAddress(), uint64(body.readLength())})
		d.err = cmp.Or(d.err, body.err)
	}
	if p.isVersion2 {
		d.skip(d.remaining() - checksumBytes)
		d.verifyChecksum()
	}
	return d.err
}

// findMessage returns a decoder of the first message of that kind, or nil if o has none.
func (o *Object) findMessage(kind messageType, structure string) *decoder {
	if len(o.messages[kind]) == 0 {
		return nil
	}
	return o.file.resolveMessage(o.messages[kind][0], kind, structure)
}

// resolveMessage returns a decoder of the body of m, which a shared message takes from another
// object, such as a named datatype.
func (f *file) resolveMessage(m headerMessage, kind messageType, structure string) *decoder {
	const inSharedHeap = 1
	d := f.newDecoder(structure, m.data)
	if !m.isShared {
		return d
	}
	version, location := d.readInt(1), d.readInt(1)
	if version == 1 {
		d.skip(6 + f.lengthBytes)
	} else if version > 2 && location == inSharedHeap {
		d.err = errors.New("HDF5 files with a table of shared messages are not supported; rewrite the file with h5repack")
	}
	address := d.readAddress()
	if d.err != nil {
		return d
	}
	owner, err := f.readObject(address)
	if d.err = err; err == nil && len(owner.messages[kind]) > 0 && !owner.messages[kind][0].isShared {
		return f.newDecoder(structure, owner.messages[kind][0].data)
	}
	d.failf("refers to an object that does not define it")
	return d
}
