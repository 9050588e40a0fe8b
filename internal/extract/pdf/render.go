package pdf

import (
	"bytes"
	"context"
	"image/png"

	"github.com/klippa-app/go-pdfium/requests"

	"assay/internal/platform/fault"
)

// MaxWidth bounds the width of a drawn page in pixels. Its height is bounded by twice that.
const MaxWidth = 3000

// Render draws a page, counted from 1, as a PNG image.
func (e *Engine) Render(ctx context.Context, data []byte, page, width int) ([]byte, error) {
	if width < 1 || width > MaxWidth {
		return nil, fault.Invalid("invalid_width", "A page can be drawn from 1 to %d pixels wide.", MaxWidth)
	}
	var image bytes.Buffer
	draw := func(s *session) error {
		if page < 1 || page > s.pages {
			return fault.NotFound("The PDF has no page %d; it has %d.", page, s.pages)
		}
		drawn, err := s.RenderPageInPixels(&requests.RenderPageInPixels{Page: s.page(page - 1), Width: width, Height: 2 * MaxWidth})
		if err = s.checked(err); err != nil {
			return err
		}
		return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&image, drawn.Result.RenderedImage)
	}
	err := e.withRoom(ctx, func(limit uint64) error { return e.use(ctx, data, limit, draw) })
	return image.Bytes(), err
}
