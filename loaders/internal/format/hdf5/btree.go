package hdf5

import (
	"cmp"

	"elbow/loaders/internal/format"
)

// visitBTree1 calls visit with each child of the leaves of a version 1 B-tree, and with the key
// of keyBytes bytes that precedes it.
func (f *file) visitBTree1(address uint64, keyBytes int, visit func(key *decoder, child uint64) error) error {
	const structure = "B-tree node"
	headerBytes, visited := uint64(8+2*f.offsetBytes), visitedSet{}
	for pending := []uint64{address}; len(pending) > 0; pending = pending[1:] {
		d := f.readSigned(structure, "TREE", pending[0], headerBytes)
		d.skip(1) // the node type
		level, childCount := d.readInt(1), d.readInt(2)
		if err := cmp.Or(d.err, visited.add(structure, pending[0])); err != nil {
			return err
		}
		d = f.read(structure, pending[0]+headerBytes, uint64(childCount*(keyBytes+f.offsetBytes)))
		for d.remaining() > 0 {
			key, child := f.newDecoder(structure, d.readBytes(keyBytes)), d.readAddress()
			if level > 0 {
				pending = append(pending, child)
			} else {
				d.err = visit(key, child)
			}
		}
		if d.err != nil {
			return d.err
		}
	}
	return nil
}

// btree2 is a traversal of a version 2 B-tree.
type btree2 struct {
	file                   *file
	nodeBytes, recordBytes int
	// countBytes is the size of the number of records in a child, and totalCountBytes[depth] that
	// of the number in the subtree of a child at that depth.
	countBytes      int
	totalCountBytes []int
	visited         visitedSet
	visit           func(record *decoder) error
}

// visitBTree2 calls visit with each record of a version 2 B-tree, in no particular order.
func (f *file) visitBTree2(address uint64, visit func(record *decoder) error) error {
	const fixedHeaderBytes, nodeOverheadBytes, maxTotalCount = 22, 10, 1 << 56
	d := f.readSigned("B-tree header", "BTHD", address, uint64(fixedHeaderBytes+f.offsetBytes+f.lengthBytes))
	d.skip(2) // the version and the record type
	t := &btree2{file: f, nodeBytes: d.readInt(4), recordBytes: d.readInt(2), totalCountBytes: []int{0}, visited: visitedSet{}, visit: visit}
	depth := d.readInt(2)
	d.skip(2) // the split and merge percentages
	rootAddress, rootCount := d.readAddress(), d.readInt(2)
	d.readLength()
	d.verifyChecksum()
	if t.recordBytes == 0 || t.nodeBytes < nodeOverheadBytes+t.recordBytes {
		d.failf("declares records of %d bytes in nodes of %d", t.recordBytes, t.nodeBytes)
	}
	if d.err != nil || rootAddress == undefined {
		return d.err
	}
	totalCount := (t.nodeBytes - nodeOverheadBytes) / t.recordBytes
	t.countBytes = countBytes(totalCount)
	for level := 1; level <= depth; level++ {
		pointerBytes := t.getPointerBytes(level)
		recordCount := (t.nodeBytes - nodeOverheadBytes - pointerBytes) / (t.recordBytes + pointerBytes)
		if recordCount < 1 || totalCount > maxTotalCount/recordCount {
			return format.NewDamageError(formatName, "the B-tree at address %d declares the depth %d", address, depth)
		}
		totalCount = (recordCount+1)*totalCount + recordCount
		t.totalCountBytes = append(t.totalCountBytes, countBytes(totalCount))
	}
	return t.visitNode(rootAddress, rootCount, depth)
}

// getPointerBytes returns the size of a child pointer in a node at depth, which is positive.
func (t *btree2) getPointerBytes(depth int) int {
	return t.file.offsetBytes + t.countBytes + t.totalCountBytes[depth-1]
}

func (t *btree2) visitNode(address uint64, recordCount, depth int) error {
	const structure, prefixBytes = "B-tree node", 6
	magic, pointerBytes := "BTLF", 0
	if depth > 0 {
		magic, pointerBytes = "BTIN", (recordCount+1)*t.getPointerBytes(depth)
	}
	d := t.file.readSigned(structure, magic, address, uint64(prefixBytes+recordCount*t.recordBytes+pointerBytes+checksumBytes))
	d.skip(2) // the version and the record type
	records, pointers := d.readBytes(recordCount*t.recordBytes), t.file.newDecoder(structure, d.readBytes(pointerBytes))
	d.verifyChecksum()
	err := cmp.Or(d.err, t.visited.add(structure, address))
	for ; err == nil && len(records) > 0; records = records[t.recordBytes:] {
		err = t.visit(t.file.newDecoder("B-tree record", records[:t.recordBytes]))
	}
	for err == nil && pointers.remaining() > 0 {
		child, childCount := pointers.readAddress(), pointers.readInt(t.countBytes)
		pointers.skip(t.totalCountBytes[depth-1])
		err = t.visitNode(child, childCount, depth-1)
	}
	return err
}
