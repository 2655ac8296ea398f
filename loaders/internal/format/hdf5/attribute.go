package hdf5

import (
	"cmp"
	"strconv"
)

// attribute is the undecoded parts of an attribute message.
type attribute struct {
	datatype, dataspace headerMessage
	data                []byte
}

// HasAttribute reports whether o has an attribute with that name.
func (o *Object) HasAttribute(name string) bool { return o.findAttribute(name) != nil }

// Text returns the first element of Texts, or "".
func (o *Object) Text(name string) string { return append(o.Texts(name), "")[0] }

// Integers returns the elements of an attribute, or nil unless all are non-negative integers.
func (o *Object) Integers(name string) []int { return ParseIntegers(o.Texts(name)) }

// ParseIntegers returns nil unless every text is an integer that is valid as the length of an axis.
func ParseIntegers(texts []string) (values []int) {
	for _, text := range texts {
		value, err := strconv.ParseUint(text, 10, 31)
		if err != nil {
			return nil
		}
		values = append(values, int(value))
	}
	return values
}

// Texts returns the elements of an attribute as texts. It returns nil if the attribute is missing,
// or holds neither numbers nor strings.
func (o *Object) Texts(name string) (texts []string) {
	a := o.findAttribute(name)
	if a == nil {
		return nil
	}
	typeDecoder := o.file.resolveMessage(a.datatype, datatypeMessage, "datatype")
	spaceDecoder := o.file.resolveMessage(a.dataspace, dataspaceMessage, "dataspace")
	t, space := parseDatatype(typeDecoder, 0), parseDataspace(spaceDecoder)
	err := cmp.Or(typeDecoder.err, spaceDecoder.err)
	if err != nil || t.unsupported != nil || t.Fields != nil || t.axes != nil {
		o.record(err)
		return nil
	}
	d := o.file.newDecoder("attribute", a.data)
	for count := countElements(space.shape); float64(len(texts)) < count; {
		raw := d.readBytes(t.size)
		text := ""
		if d.err == nil {
			text, d.err = t.DType.DecodeText(raw)
		}
		if d.err != nil {
			o.record(d.err)
			return nil
		}
		texts = append(texts, text)
	}
	return texts
}

func (o *Object) findAttribute(name string) *attribute {
	if o == nil {
		return nil
	}
	if o.attributes == nil {
		o.attributes = map[string]*attribute{}
		o.record(o.readAttributes())
	}
	return o.attributes[name]
}

func (o *Object) readAttributes() error {
	const creationIndexBytes = 2
	for _, m := range o.messages[attributeMessage] {
		d := o.file.resolveMessage(m, attributeMessage, "attribute")
		if err := cmp.Or(d.err, o.parseAttribute(d.data)); err != nil {
			return err
		}
	}
	if d := o.findMessage(attributeInfoMessage, "attribute info message"); d != nil {
		return visitDenseStorage(d, creationIndexBytes, 0, o.parseAttribute)
	}
	return nil
}

func (o *Object) parseAttribute(data []byte) error {
	const hasSharedDatatype, hasSharedDataspace = 0x01, 0x02
	d := o.file.newDecoder("attribute", data)
	version, flags := d.readInt(1), d.readInt(1)
	nameBytes, datatypeBytes, dataspaceBytes := d.readInt(2), d.readInt(2), d.readInt(2)
	alignment := 1
	if version == 1 {
		alignment, flags = 8, 0
	} else if version > 2 {
		d.skip(1) // the character set
	}
	name := cutAtNUL(d.readPadded(nameBytes, alignment))
	o.attributes[string(name)] = &attribute{
		datatype:  headerMessage{d.readPadded(datatypeBytes, alignment), flags&hasSharedDatatype != 0},
		dataspace: headerMessage{d.readPadded(dataspaceBytes, alignment), flags&hasSharedDataspace != 0},
		data:      d.readBytes(d.remaining()),
	}
	return d.err
}
