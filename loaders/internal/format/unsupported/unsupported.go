// Package unsupported recognizes the formats that elbow does not read, and says how to convert them.
package unsupported

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"elbow/loaders/internal/format"
	"elbow/loaders/internal/format/images"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/source"
)

// Format detects a known, unsupported file. Its Describe and Read return the advice as an error.
var Format = format.Format{
	Name:   "unsupported",
	Detect: func(ctx context.Context, request *format.Request) bool { return checkSignature(ctx, request) != nil },
	Describe: func(ctx context.Context, request *format.Request) (format.Description, error) {
		return format.Description{}, checkSignature(ctx, request)
	},
	Read: func(ctx context.Context, request *format.Request) (*format.Content, error) {
		return nil, checkSignature(ctx, request)
	},
}

// checkSignature returns the advice for an unsupported file, or nil for any other file.
func checkSignature(ctx context.Context, request *format.Request) error {
	const tarMagicOffset = 257
	head, markup := request.File.Head, bytes.ToLower(request.Text[:min(len(request.Text), 4<<10)])
	isPickle := len(head) > 2 && head[0] == 0x80 && head[1] >= 2 && head[1] <= 5 && head[2] != 0
	switch {
	case request.HasMagic("MATLAB ") && request.Text == nil:
		return errors.New("the MAT file is truncated, or its header is damaged")
	case request.File.Ext() == ".mat" && request.Text == nil:
		return errors.New("this is a MAT file of version 4, which is not supported, or no MAT file; load it in MATLAB or Octave and save it with -v7")
	case FindByExtension(request.File.Ext()) != nil:
		return FindByExtension(request.File.Ext()).Advice
	case isPickle || request.HasZipEntry(ctx, ".pkl"):
		return pickle.Advice
	case request.HasMagic("\xd0\xcf\x11\xe0"):
		return errors.New("legacy and encrypted Office files are not supported; save the sheet as .xlsx or CSV")
	case request.HasZipEntry(ctx, "content.xml"):
		return errors.New("OpenDocument files are not supported; save the sheet as .xlsx or CSV")
	case request.HasMagic("\xfd7zXZ"):
		return errors.New("xz compression is not supported; use xzcat FILE | elbow info -")
	case request.HasMagic("FEA1") && request.Text == nil:
		return errors.New("version 1 of Feather is not supported; read it with pandas.read_feather and save it with to_feather")
	case images.HasSignature(head):
		return errors.New("this is one image; open the directory of the images, or the one that has a subdirectory for each class")
	case request.HasMagic("RDX"):
		return rWorkspace.Advice
	case request.HasMagic("X\n\x00\x00"):
		return rObject.Advice
	case len(head) > tarMagicOffset && bytes.HasPrefix(head[tarMagicOffset:], []byte("ustar")):
		return errors.New("this is a tar archive; extract it and open the directory")
	case request.HasMagic("version https://git-lfs"):
		return errors.New("this is a Git LFS pointer, not the data; git lfs pull fetches it")
	case request.HasMagic(source.ZipMagic):
		return describeZipArchive(ctx, request.File)
	case !bytes.HasPrefix(markup, []byte("<")) || bytes.Contains(request.Text, []byte("graphml")):
		return nil
	case bytes.Contains(markup, []byte("<html")) || bytes.Contains(markup, []byte("<!doctype html")):
		return errors.New("this is an HTML page, not the data; the download probably failed")
	case bytes.HasPrefix(markup, []byte("<?xml")):
		return errors.New("this XML file is not GraphML, or is truncated")
	}
	return nil
}

func describeZipArchive(ctx context.Context, file *source.File) error {
	entries, err := file.ZipEntries(ctx)
	if err != nil {
		return err
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name
	}
	return fmt.Errorf("the zip archive has %d files (%s); extract it and open one of them, or the directory", len(names), message.List(names))
}

// DescribeUnknownBinary returns the error for a binary file that no format detects.
func DescribeUnknownBinary(head []byte) error {
	alternatesNUL := len(head) > 3 && (head[0] == 0) != (head[1] == 0) && (head[0] == 0) == (head[2] == 0) && (head[1] == 0) == (head[3] == 0)
	if alternatesNUL {
		return errors.New("this is not text in the current encoding; for UTF-16 without a byte order mark, use --encoding utf-16le or utf-16be")
	}
	return errors.New("this is binary data in an unknown format; docs/formats.md lists the supported ones")
}
