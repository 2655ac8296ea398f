package kernel

import "unsafe"

// pack copies src to dst as panels of width columns. The last panel is zero-padded.
func (kernels *kernelSet) pack[T word](dst []T, src Dense[T], width int) {
	depth, cols := src.Dims()
	fullPanelCols := cols - cols%width
	if fullPanelCols < cols {
		clear(dst[fullPanelCols*depth:][:width*depth])
	}
	if src.Transposed {
		for j := 0; j < cols; j += width {
			packColumns(dst[j*depth:], src.Data[j*src.Stride:], src.Stride, depth, min(width, cols-j), width)
		}
		return
	}
	// Copying rowsPerCall rows at a time keeps both reads and writes sequential within cache lines.
	const rowsPerCall = 8
	size := sizeOf[T]()
	for p := 0; p < depth && fullPanelCols > 0; p += rowsPerCall {
		kernels.packPanels(bytesOf(dst[p*width:]), bytesOf(src.Data[p*src.Stride:]),
			width*size, min(rowsPerCall, depth-p), src.Stride*size, fullPanelCols/width, width*depth*size)
	}
	for p := 0; p < depth && fullPanelCols < cols; p++ {
		copy(dst[fullPanelCols*depth+p*width:], src.Data[p*src.Stride:][fullPanelCols:cols])
	}
}

// packPanelsGo splits each of rows rows of src into chunks of size bytes, and stores chunk n of
// every row contiguously in panel n of dst. The strides are in bytes.
func packPanelsGo(dst, src []byte, size, rows, srcRowStride, panels, dstPanelStride int) {
	for n := range panels {
		for p := range rows {
			copy(dst[n*dstPanelStride+p*size:], src[p*srcRowStride+n*size:][:size])
		}
	}
}

// packColumns fills panel from cols contiguous columns of src that start stride elements apart.
func packColumns[T word](panel, src []T, stride, depth, cols, width int) {
	j := 0
	for ; j+4 <= cols; j += 4 {
		c0, c1 := src[j*stride:][:depth], src[(j+1)*stride:][:depth]
		c2, c3 := src[(j+2)*stride:][:depth], src[(j+3)*stride:][:depth]
		for p := range c0 {
			out := (*[4]T)(panel[p*width+j:])
			out[0], out[1], out[2], out[3] = c0[p], c1[p], c2[p], c3[p]
		}
	}
	for ; j < cols; j++ {
		for p, v := range src[j*stride:][:depth] {
			panel[p*width+j] = v
		}
	}
}

func sizeOf[T any]() int {
	var value T
	return int(unsafe.Sizeof(value))
}

// viewAs reinterprets memory as a slice of To, whose alignment must not exceed that of From.
func viewAs[To, From any](memory []From) []To {
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(memory))), len(memory)*sizeOf[From]()/sizeOf[To]())
}

func bytesOf[T any](values []T) []byte { return viewAs[byte](values) }
