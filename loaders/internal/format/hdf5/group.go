package hdf5

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/notation"
	"elbow/loaders/internal/source"
)

type linkKind int

// Any other kind is an external or a user-defined link.
const (
	hardLink linkKind = 0
	softLink linkKind = 1
)

// link is one member of a group: an address for a hard link, and a path for a soft link.
type link struct {
	kind    linkKind
	address uint64
	path    string
}

// Names returns the names of the members of o, in natural order.
func (o *Object) Names() []string {
	return slices.SortedFunc(maps.Keys(o.getLinks()), func(a, b string) int { return cmp.Or(dataset.CompareNatural(a, b), cmp.Compare(a, b)) })
}

// Get returns the object at a path below o, or nil. It follows soft links, but no external link.
func (o *Object) Get(relativePath string) *Object {
	softLinkBudget := 16
	return o.resolvePath(relativePath, &softLinkBudget)
}

func (o *Object) resolvePath(objectPath string, softLinkBudget *int) *Object {
	if o != nil && strings.HasPrefix(objectPath, "/") {
		o = o.file.root
	}
	for name := range strings.SplitSeq(objectPath, "/") {
		if o == nil || o.linkError != nil {
			break
		} else if name != "" && name != "." {
			o = o.followLink(name, softLinkBudget)
		}
	}
	return o
}

func (o *Object) followLink(name string, softLinkBudget *int) *Object {
	target, found := o.getLinks()[name]
	switch {
	case !found:
		return nil
	case target.kind == hardLink:
		member, err := o.file.readObject(target.address)
		o.record(err)
		return member
	case target.kind != softLink:
		return &Object{file: o.file, linkError: fmt.Errorf("%s is a link to another file, which is never followed; open that file instead", message.Quote(name))}
	case *softLinkBudget == 0:
		return nil
	}
	*softLinkBudget--
	return o.resolvePath(target.path, softLinkBudget)
}

// Walk calls visit with the path of each object below o, and descends into a group if visit
// returns true. It enters a group once, and only through a hard link, so it ends on any cycle.
func (o *Object) Walk(visit func(path string, member *Object) bool) {
	o.walkGroup("", 0, map[*Object]bool{o: true}, visit)
}

func (o *Object) walkGroup(prefix string, depth int, isEntered map[*Object]bool, visit func(string, *Object) bool) {
	if depth > source.MaxDepth {
		o.record(fmt.Errorf("the groups are nested over the limit of %d levels", source.MaxDepth))
		return
	}
	for _, name := range o.Names() {
		member, memberPath := o.Get(name), path.Join(prefix, name)
		if member == nil || o.file.err != nil || member.IsGroup() && (isEntered[member] || o.links[name].kind != hardLink) {
			continue
		}
		if visit(memberPath, member) && member.IsGroup() {
			isEntered[member] = true
			member.walkGroup(memberPath, depth+1, isEntered, visit)
		}
	}
}

func (o *Object) getLinks() map[string]link {
	if !o.IsGroup() {
		return nil
	}
	if o.links == nil {
		o.links = map[string]link{}
		o.record(o.readLinks())
	}
	return o.links
}

func (o *Object) readLinks() error {
	const creationIndexBytes, hashBytes = 8, 4
	if d := o.findMessage(symbolTableMessage, "symbol table message"); d != nil {
		return o.readSymbolTable(d)
	}
	for _, m := range o.messages[linkMessage] {
		if err := o.parseLink(m.data); err != nil {
			return err
		}
	}
	return visitDenseStorage(o.findMessage(linkInfoMessage, "link info message"), creationIndexBytes, hashBytes, o.parseLink)
}

// visitDenseStorage calls visit with each object in the fractal heap that a link info or an
// attribute info message locates. idOffset is the position of the heap ID in an index record.
func visitDenseStorage(d *decoder, creationIndexBytes, idOffset int, visit func(data []byte) error) error {
	const hasCreationIndex = 0x01
	d.skip(1) // the version
	if d.readInt(1)&hasCreationIndex != 0 {
		d.skip(creationIndexBytes)
	}
	heapAddress, indexAddress := d.readAddress(), d.readAddress()
	if d.err != nil || heapAddress == undefined {
		return d.err
	}
	heap, err := d.file.readFractalHeap(heapAddress)
	if err != nil {
		return err
	}
	return d.file.visitBTree2(indexAddress, func(record *decoder) error {
		record.skip(idOffset)
		data, err := heap.readObject(record)
		if err != nil {
			return err
		}
		return visit(data)
	})
}

func (o *Object) parseLink(data []byte) error {
	const lengthWidthMask, hasCreationOrder, hasKind, hasCharacterSet = 0x03, 0x04, 0x08, 0x10
	d := o.file.newDecoder("link message", data)
	d.skip(1) // the version
	flags := d.readInt(1)
	var target link
	if flags&hasKind != 0 {
		target.kind = linkKind(d.readInt(1))
	}
	if flags&hasCreationOrder != 0 {
		d.skip(8)
	}
	if flags&hasCharacterSet != 0 {
		d.skip(1)
	}
	name := d.readBytes(d.readInt(1 << (flags & lengthWidthMask)))
	switch target.kind {
	case hardLink:
		target.address = d.readAddress()
	case softLink:
		target.path = notation.Sanitize(d.readBytes(d.readInt(2)))
	}
	o.links[notation.Sanitize(name)] = target
	return d.err
}

// readSymbolTable reads an old-style group: a B-tree of symbol nodes, with names in a local heap.
func (o *Object) readSymbolTable(d *decoder) error {
	treeAddress, heapAddress := d.readAddress(), d.readAddress()
	if d.err != nil {
		return d.err
	}
	names, err := o.file.readLocalHeap(heapAddress)
	if err != nil {
		return err
	}
	return o.file.visitBTree1(treeAddress, o.file.lengthBytes, func(_ *decoder, address uint64) error { return o.readSymbolNode(address, names) })
}

func (o *Object) readSymbolNode(address uint64, names []byte) error {
	const structure, headerBytes, scratchBytes, softLinkCache = "symbol table node", 8, 16, 2
	f := o.file
	d := f.readSigned(structure, "SNOD", address, headerBytes)
	d.skip(2) // the version
	entryCount := d.readInt(2)
	if d.err == nil {
		d = f.read(structure, address+headerBytes, uint64(entryCount*(f.lengthBytes+f.offsetBytes+8+scratchBytes)))
	}
	lookUpName := func(offset int) string {
		if offset >= len(names) {
			d.failf("has a name outside its heap")
			return ""
		}
		name := cutAtNUL(names[offset:])
		d.err = cmp.Or(d.err, f.spendBudget(len(name)))
		return notation.Sanitize(name)
	}
	for d.remaining() > 0 {
		name, target := lookUpName(d.readLength()), link{address: d.readAddress()}
		cacheType := d.readInt(4)
		d.skip(4)
		pathOffset := d.readInt(4)
		d.skip(scratchBytes - 4)
		if cacheType == softLinkCache {
			target = link{kind: softLink, path: lookUpName(pathOffset)}
		}
		o.links[name] = target
	}
	return d.err
}
