package hdf5

import (
	"cmp"
	"math/bits"
)

// maxIndexBits bounds the number of entries in an array index, so that sizes cannot overflow.
const maxIndexBits = 40

// entryArray reads the blocks of a fixed or an extensible array of chunk entries.
type entryArray struct {
	*indexReader
	entryBytes, pageLength int
	// blockOffsetBytes is the size of the offset field in the blocks of an extensible array.
	blockOffsetBytes int
}

// readBlock returns a decoder of the bodyBytes after the prefix that all blocks share.
func (a *entryArray) readBlock(magic string, address uint64, bodyBytes int) *decoder {
	d := a.file.readSigned("chunk index block", magic, address, uint64(a.getBlockBytes(bodyBytes)))
	d.skip(2 + a.file.offsetBytes) // the version, the client and the address of the header
	return d
}

func (a *entryArray) getBlockBytes(bodyBytes int) int {
	return 6 + a.file.offsetBytes + bodyBytes + checksumBytes
}

// parseEntries consumes count entries, whose first has the index firstIndex.
func (a *entryArray) parseEntries(d *decoder, firstIndex, count int) {
	for i := 0; i < count && d.err == nil; i++ {
		a.addLinearChunk(firstIndex+i, a.parseEntry(d, a.entryBytes))
	}
}

// readPages reads count entries in the pages from address on. Page i is initialized if bit
// firstBit+i of bitmap is set, counting from the most significant bit.
func (a *entryArray) readPages(address uint64, firstIndex, count int, bitmap []byte, firstBit int) error {
	for page := range divideUp(count, a.pageLength) {
		entryCount := min(a.pageLength, count-page*a.pageLength)
		pageBytes := uint64(entryCount*a.entryBytes + checksumBytes)
		if bit := firstBit + page; bitmap[bit/8]&(0x80>>(bit%8)) != 0 {
			d := a.file.read("chunk index page", address, pageBytes)
			a.parseEntries(d, firstIndex+page*a.pageLength, entryCount)
			if d.verifyChecksum(); d.err != nil {
				return d.err
			}
		}
		address += pageBytes
	}
	return nil
}

func (r *indexReader) readFixedArray(address uint64) error {
	d := r.file.readSigned("fixed array", "FAHD", address, uint64(12+r.file.lengthBytes+r.file.offsetBytes))
	d.skip(2) // the version and the client
	a := &entryArray{indexReader: r, entryBytes: d.readInt(1), pageLength: 1 << min(d.readInt(1), maxIndexBits)}
	count, blockAddress := d.readLength(), d.readAddress()
	if d.verifyChecksum(); d.err != nil || blockAddress == undefined {
		return d.err
	}
	if count <= a.pageLength {
		d = a.readBlock("FADB", blockAddress, count*a.entryBytes)
		a.parseEntries(d, 0, count)
		d.verifyChecksum()
		return d.err
	}
	bitmapBytes := divideUp(divideUp(count, a.pageLength), 8)
	d = a.readBlock("FADB", blockAddress, bitmapBytes)
	bitmap := d.readBytes(bitmapBytes)
	if d.verifyChecksum(); d.err != nil {
		return d.err
	}
	return a.readPages(blockAddress+uint64(a.getBlockBytes(bitmapBytes)), 0, count, bitmap, 0)
}

// readExtensibleArray reads an index block, which has the first entries. The others are in
// levels of data blocks, whose number and length double in turn. The index block locates the
// data blocks of the first levels, and a secondary block for each later level.
func (r *indexReader) readExtensibleArray(address uint64) error {
	const statisticCount = 6
	f := r.file
	d := f.readSigned("extensible array", "EAHD", address, uint64(16+statisticCount*f.lengthBytes+f.offsetBytes))
	d.skip(2) // the version and the client
	entryBytes, indexBits, inlineCount := d.readInt(1), d.readInt(1), d.readInt(1)
	minBlockLength, minBlockCount, pageBits := d.readInt(1), d.readInt(1), d.readInt(1)
	d.skip(statisticCount * f.lengthBytes)
	blockAddress := d.readAddress()
	d.verifyChecksum()
	levelCount, inlineLevelCount := 1+indexBits-floorLog2(minBlockLength), 2*floorLog2(minBlockCount)
	if indexBits > maxIndexBits || bits.OnesCount(uint(minBlockLength)) != 1 || bits.OnesCount(uint(minBlockCount)) != 1 || levelCount < inlineLevelCount {
		d.failf("has invalid parameters")
	}
	if d.err != nil || blockAddress == undefined {
		return d.err
	}
	a := &entryArray{r, entryBytes, 1 << min(pageBits, maxIndexBits), divideUp(indexBits, 8)}
	addressCount := 2*(minBlockCount-1) + levelCount - inlineLevelCount
	d = a.readBlock("EAIB", blockAddress, inlineCount*entryBytes+addressCount*f.offsetBytes)
	a.parseEntries(d, 0, inlineCount)
	addresses := f.newDecoder(d.structure, d.readBytes(addressCount*f.offsetBytes))
	d.verifyChecksum()
	firstIndex, err := inlineCount, d.err
	for depth := 0; depth < levelCount && err == nil; depth++ {
		level := blockLevel{firstIndex: firstIndex, blockCount: 1 << (depth / 2), blockLength: minBlockLength << ((depth + 1) / 2)}
		if depth < inlineLevelCount {
			err = a.readDataBlocks(level, addresses, nil)
		} else {
			err = a.readSecondaryBlock(level, addresses.readAddress())
		}
		firstIndex += level.blockCount * level.blockLength
	}
	return err
}

// blockLevel is blockCount data blocks of blockLength entries, from the entry firstIndex on.
type blockLevel struct{ firstIndex, blockCount, blockLength int }

func (a *entryArray) readSecondaryBlock(level blockLevel, address uint64) error {
	if address == undefined {
		return nil
	}
	bitmapBytes, addressBytes := 0, level.blockCount*a.file.offsetBytes
	if level.blockLength > a.pageLength {
		bitmapBytes = level.blockCount * divideUp(level.blockLength/a.pageLength, 8)
	}
	d := a.readBlock("EASB", address, a.blockOffsetBytes+bitmapBytes+addressBytes)
	d.skip(a.blockOffsetBytes)
	bitmap, addresses := d.readBytes(bitmapBytes), d.readBytes(addressBytes)
	if d.verifyChecksum(); d.err != nil {
		return d.err
	}
	return a.readDataBlocks(level, a.file.newDecoder(d.structure, addresses), bitmap)
}

// readDataBlocks reads the blocks of level, which are paged unless bitmap is empty.
func (a *entryArray) readDataBlocks(level blockLevel, addresses *decoder, bitmap []byte) (err error) {
	for block := 0; block < level.blockCount && err == nil; block++ {
		address, firstIndex := addresses.readAddress(), level.firstIndex+block*level.blockLength
		switch {
		case address == undefined:
		case len(bitmap) > 0:
			pagesAddress := address + uint64(a.getBlockBytes(a.blockOffsetBytes))
			err = a.readPages(pagesAddress, firstIndex, level.blockLength, bitmap, block*level.blockLength/a.pageLength)
		default:
			d := a.readBlock("EADB", address, a.blockOffsetBytes+level.blockLength*a.entryBytes)
			d.skip(a.blockOffsetBytes)
			a.parseEntries(d, firstIndex, level.blockLength)
			d.verifyChecksum()
			err = d.err
		}
	}
	return cmp.Or(addresses.err, err)
}
