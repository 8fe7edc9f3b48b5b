export { type MockCall, type MockModel, type MockOptions, type MockReply, mockModel } from "./models/mock.ts";
