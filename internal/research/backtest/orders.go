package backtest

import (
	"encoding/binary"
	"fmt"
	"math"

	"assay/internal/engine/simulate"
)

// Stored orders are a byte that names the layout, and then for each order, in
// little-endian: bar and symbol (4 bytes each), side and reason (1 each), and
// shares, price and fee (8 each). These bytes enter result_hash.
const (
	ordersLayout = 1
	orderBytes   = 34
)

func encodeOrders(orders []simulate.Order) []byte {
	data := make([]byte, 1+orderBytes*len(orders))
	data[0] = ordersLayout
	for i, o := range orders {
		b := data[1+i*orderBytes:][:orderBytes]
		binary.LittleEndian.PutUint32(b, uint32(o.Bar))
		binary.LittleEndian.PutUint32(b[4:], uint32(o.Symbol))
		b[8], b[9] = byte(o.Side), byte(o.Reason)
		binary.LittleEndian.PutUint64(b[10:], math.Float64bits(o.Shares))
		binary.LittleEndian.PutUint64(b[18:], math.Float64bits(o.Price))
		binary.LittleEndian.PutUint64(b[26:], math.Float64bits(o.Fee))
	}
	return data
}

func decodeOrders(data []byte) ([]simulate.Order, error) {
	if len(data)%orderBytes != 1 || data[0] != ordersLayout {
		return nil, fmt.Errorf("stored orders of %d bytes have an unknown layout", len(data))
	}
	orders := make([]simulate.Order, len(data)/orderBytes)
	for i := range orders {
		b := data[1+i*orderBytes:][:orderBytes]
		orders[i] = simulate.Order{
			Bar:    int32(binary.LittleEndian.Uint32(b)),
			Symbol: int32(binary.LittleEndian.Uint32(b[4:])),
			Side:   simulate.Side(b[8]),
			Reason: simulate.Reason(b[9]),
			Shares: math.Float64frombits(binary.LittleEndian.Uint64(b[10:])),
			Price:  math.Float64frombits(binary.LittleEndian.Uint64(b[18:])),
			Fee:    math.Float64frombits(binary.LittleEndian.Uint64(b[26:])),
		}
	}
	return orders, nil
}
