"""The cue phrases of each kind. A phrase may be of several kinds; `native.guards.cues` says what each kind does."""

from native.guards import cues

_NEGATION = """không, chưa, chẳng, chả, đừng, chớ, khó, không thể, chưa thể, chẳng thể, khó có thể, khó lòng, khó mà,
    không hề, chưa hề, chẳng hề, chưa từng, không còn, không phải, chẳng phải, chưa phải, đâu có, đâu phải, đâu thể,
    có đâu, nào có, làm gì có, hiếm khi, ít khi, chưa chắc, không bao giờ, chưa bao giờ, chẳng bao giờ, không được, hông,
    hổng, ko, khong, hết cách, khỏi phải, khỏi cần, mấy khi, chứ không, chứ không phải, không thành, không đúng"""

_REFUSAL = """từ chối, khước từ, cự tuyệt, phản đối, hoãn, tạm hoãn, trì hoãn, lùi, hủy, hủy bỏ, bãi bỏ, xóa bỏ, gỡ bỏ,
    bỏ, từ bỏ, bỏ dở, bỏ lỡ, lỡ, bỏ qua, dừng, tạm dừng, ngừng, tạm ngừng, ngưng, tạm ngưng, thôi, chấm dứt, đình chỉ,
    tạm đình chỉ, ngăn, ngăn chặn, ngăn cản, ngăn ngừa, chặn, cản, cản trở, cấm, nghiêm cấm, quên, trốn, né, né tránh,
    tránh, phòng ngừa, phòng tránh, phòng chống, chống, miễn, thoát, khỏi, thiếu, mất, hết, ngại, lười, chậm,
    chậm trễ, hạn chế, giảm, bớt, cai, rút, rút lại, rút khỏi, thu hồi, tước, bác, giả vờ, vờ, giả bộ, giả danh, mạo danh,
    giả mạo, mạo nhận, đóng giả, giả làm, tự xưng, tự nhận, thất bại, bất lực, chần chừ, do dự, lưỡng lự, ngần ngại,
    phủ quyết, gác lại, khoan, nghỉ, kiêng, nhịn, tẩy chay, chối, loại trừ, ít, hiếm, vô, bất, phi, can, can ngăn"""

_HEDGE = """có thể, có lẽ, dường như, hình như, có vẻ, chắc, chắc là, chắc hẳn, ắt hẳn, khả năng, nhiều khả năng,
    có khả năng, nguy cơ, có nguy cơ, rủi ro, dấu hiệu, có dấu hiệu, biểu hiện, nghi, nghi là, tình nghi, nghi vấn,
    nghi án, được cho là, được cho, bị cho là, được coi là, được xem là, suýt, suýt nữa, suýt chút nữa, tí nữa, gần như,
    hầu như, tưởng như, tưởng chừng, như thể, ước tính, ước, ước đạt, ước chừng, tạm, tạm thời, dễ, không chừng, biết đâu,
    có khi, may ra, e, cơ hội, triển vọng, tiềm năng, liệu, phải chăng, đáng lẽ, lẽ ra, đáng ra, thử, thí điểm, giả định,
    diễn tập, đối mặt, đứng trước"""

_PLAN = """sẽ, sắp, sắp sửa, dự kiến, dự định, dự tính, dự trù, định, tính, toan, ý định, ý tưởng, kế hoạch, lên kế hoạch,
    chủ trương, phương án, đề án, mục tiêu, đặt mục tiêu, tham vọng, phấn đấu, hướng tới, hướng đến, nhắm, chuẩn bị,
    rục rịch, muốn, mong, mong muốn, ước mơ, mơ, mơ ước, khao khát, cân nhắc, xem xét, nghiên cứu, bàn, bàn bạc,
    thảo luận, đàm phán, thương lượng, xúc tiến, ấp ủ, nung nấu, âm mưu, mưu toan, tìm cách, cố, cố gắng, nỗ lực,
    quyết tâm, sẵn sàng, xin, chờ, đợi, chờ đợi, cần, cần phải, nên, phải, được phép, cho phép, có quyền, hứa, hứa hẹn,
    cam kết, dọa, đe dọa, hẹn, đăng ký, thay vì, thay cho, dù, mặc dù, tuy, dẫu, dù cho, cho dù, bất chấp,
    ngoại trừ, trừ, trước khi, hãy"""

_OPINION = """cho rằng, cho là, nghĩ, tin, tin tưởng, tưởng, lầm tưởng, ngỡ, nhầm,
    nghi ngờ, ngờ, hoài nghi, đoán, phỏng đoán, suy đoán, đồn đoán, dự đoán, dự báo, tiên đoán, nhận định, nhận xét,
    đánh giá, bình luận, lập luận, khẳng định, quả quyết, tuyên bố, nhấn mạnh, cáo buộc, buộc tội, quy kết, tố, tố cáo,
    tố giác, vu, vu khống, vu cáo, vu oan, đổ lỗi, đổ tội, đổ thừa, đổ cho, chỉ trích, phê phán, phê bình, lên án, chê,
    chê trách, trách, khen, ca ngợi, phàn nàn, than, than phiền, than thở, kêu, kêu ca, khiếu nại, phản ánh, bức xúc,
    khai, khai nhận, trình bày, trình báo, phân trần, biện minh, bào chữa, thanh minh, khăng khăng, khoe, quảng cáo, rêu rao,
    phủ nhận, bác bỏ, phản bác, cảnh báo, khuyến cáo, khuyến nghị, khuyên, lo, lo ngại, lo sợ, lo lắng, e ngại, quan ngại,
    sợ, hy vọng, hi vọng, kỳ vọng, đề xuất, đề nghị, kiến nghị, gợi ý, yêu cầu, đòi, kêu gọi, hối thúc, thúc giục,
    chỉ đạo, dự thảo, dự luật, đồn, đồn đại, tin đồn, lời đồn, nghe đâu, nghe nói, nghe đồn, nghe bảo,
    tương truyền, có tin, rộ tin, bịa, ám chỉ, giả thuyết, giả thiết, hỏi, thắc mắc, đặt câu hỏi, mỉa mai, chất vấn, bảo,
    nêu quan điểm, nêu ý kiến, bày tỏ, cam đoan, kiện"""

_REPORT = """cho biết, cho hay, cho thấy, nói, kể, kể lại, chia sẻ, tâm sự, tiết lộ, thông báo, đưa tin, xác nhận,
    thừa nhận, giải thích, lý giải, phân tích, phát biểu, nêu, nêu rõ, viết, trả lời, nhớ lại, nói thêm, cho biết thêm,
    chỉ ra, kết luận, xác định, lưu ý, dặn"""

_CONDITION = """nếu, nếu như, nếu không, nếu mà, hễ, giá như, giá mà, phải chi, ước gì, giả sử, giả dụ, ví thử, lỡ như, lỡ mà,
    nhỡ, nhỡ đâu, trừ khi, trừ phi, miễn là, miễn sao, chỉ khi, chỉ cần, một khi, chừng nào, khi nào, với điều kiện,
    trong trường hợp, trừ trường hợp, phòng khi, cho đến khi, cho tới khi, đến khi, tới khi, tùy thuộc, tùy theo, tùy vào,
    bằng không, kẻo"""

_VERDICT = """giả, tin giả, giả mạo, tin đồn, lời đồn, đồn, đồn thổi, đồn đoán, đồn nhảm, tin vịt, thất thiệt, bịa, bịa đặt,
    dựng chuyện, dựng, dàn dựng, cắt ghép, thêu dệt, hư cấu, sai, sai sự thật, sai lệch, sai lầm, vô căn cứ, thiếu căn cứ,
    thiếu cơ sở, vô lý, hoang đường, nhảm nhí, xuyên tạc, vu khống, bác bỏ, bác, phủ nhận, loại trừ, đính chính, thất bại,
    bất thành, không thành, không đúng, đổ bể, đổ vỡ, hụt, vô ích, vô vọng, hiểu lầm, hiểu nhầm, nhầm lẫn, nhầm, trò đùa,
    trò lừa, lừa đảo, chiêu trò, suy đoán, phỏng đoán, suy diễn, tưởng tượng, giấc mơ, ảo tưởng, hủy, hủy bỏ, từ chối,
    ngăn chặn, chặn, giả thuyết, viển vông, bất khả thi"""

_BOUND = """hơn, gần, khoảng, chừng, độ, cỡ, tầm, trên, dưới, ít nhất, nhiều nhất, cao nhất, thấp nhất, tối đa, tối thiểu, tới,
    đến, chưa tới, chưa đến, chưa đầy, không quá, không dưới, không đến, không tới, quá, vượt, ngót, ngót nghét, xấp xỉ,
    suýt soát, non, ngoài, trên dưới, lên, xuống, còn, từ, thêm, gấp, mỗi, top, thứ, hàng, âm, trung bình, bình quân,
    sát, trước, sau, ước chừng, chậm nhất, sớm nhất, muộn nhất"""

_MEASURE = """trăm, nghìn, ngàn, vạn, triệu, tỷ, tỉ, chục, rưỡi, đồng, usd, vnd, vnđ, euro, đô, đô la, bảng, yên, won,
    nhân dân tệ, baht, rúp, kg, ký, cân, gam, gram, g, mg, tấn, tạ, lượng, lít, ml, m, mét, km, cây số, cm, mm, ha, héc ta,
    hecta, m2, m², m3, km2, mét vuông, mét khối, hải lý, dặm, độ, độ c, phần trăm, điểm phần trăm, lần, tuổi, giây, phút,
    giờ, tiếng, ngày, tuần, tháng, năm, kw, kwh, mw, trở lên, trở xuống, tỷ đồng, triệu đồng, năm tù, tháng tù"""

PHRASES = {
    cues.NEGATION: _NEGATION,
    cues.FRAME: f"{_REFUSAL}, {_HEDGE}, {_PLAN}",
    cues.OPINION: _OPINION,
    cues.REPORT: _REPORT,
    cues.CAUSE: "khiến, khiến cho, làm cho, buộc, bắt buộc, ép, ép buộc, giúp, nhờ, thuê, sai, xúi, xúi giục, dụ, rủ, mời",
    cues.PASSIVE: "bị, được",
    cues.CONDITION: _CONDITION,
    cues.WHEN: "khi, sau khi",
    cues.ONLY: "chỉ được, chỉ có thể, mới được, mới có thể, sẽ chỉ, chỉ nên, sẽ bị",
    cues.SOURCE: "theo, dẫn lời, như lời, theo như",
    cues.HEARSAY: """lời, lời khai, lời kể, đơn, thư, quan điểm, ý kiến, quan niệm, cáo trạng, ước tính, tính toán, kế hoạch,
        dự kiến, kịch bản, phương án, chuyên gia, luật sư, nguồn tin, nhân chứng, truyền thuyết, dân gian, tôi, cảm nhận,
        giới, suy nghĩ, tố cáo, đơn kiện, góc nhìn, tử vi, phong thủy""",
    cues.ROUTINE: """đó, báo cáo, thống kê, số liệu, dữ liệu, quy định, ghi nhận, thông báo, thông tin, kết quả, khảo sát,
        công bố, hãng tin, báo, tờ, luật, nghị định, thông tư, quyết định, lịch, hướng dẫn""",
    cues.CLAIM: """thông tin, tin, tin đồn, lời đồn, chuyện, câu chuyện, cáo buộc, nghi vấn, nghi án, lời kể, lời khai,
        ý kiến, quan niệm, giả thuyết, giả thiết, đồn đoán, lời hứa, lời tố cáo, tin nhắn, clip, bài viết, bài đăng""",
    cues.VERDICT: _VERDICT,
    cues.COPULA: "là, chỉ là, hóa ra, thực ra, thật ra, thực chất",
    cues.CONTRAST: "nhưng, song, tuy nhiên, thế nhưng, nhưng mà, trong khi, tuy vậy, vậy mà",
    cues.LINK: "thì, vì, bởi, bởi vì, do, nên, cho nên, khi, sau khi, trước khi, rồi, mà, đồng thời, rằng",
    cues.PAIR_FIRST: "không chỉ, không những, chẳng những, không phải, không phải là, chẳng phải, không riêng, càng",
    cues.PAIR_SECOND: "mà, mà còn, mà là, mà cả, càng",
    cues.BOUND: _BOUND,
    cues.RANGE: "đến, tới, hoặc, trên, lên, xuống, phần",
    cues.MEASURE: _MEASURE,
    cues.LABEL: "ngày, tháng, năm, quý, quận, phường, lớp, số, vòng, thứ, điều, khoản, cấp, hạng, tầng, quốc lộ, thế kỷ",
    cues.RANK: "cựu, phó, nguyên, quyền, á, trợ lý, ứng viên, ứng cử viên, nghi phạm, thứ",
    cues.RELATION: """vợ, chồng, con ông, con bà, con trai, con gái, con dâu, con rể, bố, cha, mẹ, anh trai, chị gái, em trai, em gái,
        em, cháu, cháu trai, cháu gái, ông nội, bà nội, ông ngoại, bà ngoại, anh họ, em họ, chị họ, em rể, anh rể, chị dâu,
        bạn, bạn trai, bạn gái, bạn thân, người yêu, tình cũ, người thân, người nhà, gia đình, họ hàng, hàng xóm, học trò,
        đệ tử, trợ lý, thư ký, tài xế, vệ sĩ, đồng nghiệp, đồng đội, đối thủ, đối tác, fan, người hâm mộ, công ty con,
        chi nhánh, nhân viên, cấp dưới, đàn em, bản sao, tượng""",
    cues.QUALIFIER: "giả, giả mạo, dởm, rởm, nhái, ảo, hụt, bất thành, lậu, chui, trái phép, tương lai, tự xưng, nhầm, oan",
    cues.OF: "của",
    cues.LEADS: """của, với, tại, ở, từ, bằng, do, vì, bởi, để, nhằm, là, và, hoặc, mà, nhưng, song, thì, các, những, mọi, mỗi,
        bị, đã, sẽ, đang, vừa, sắp, rất, khá, cũng, vẫn, đều, chỉ, nếu, khi, sau khi, trước khi, trong khi, dù, mặc dù, tuy,
        rằng, cho rằng, khiến, gồm, bao gồm, như, thuộc, giữa, đối với, về việc, so với, cùng với, theo, trong, có thể,
        trở thành, sự, việc, cuộc, một, nhờ, cùng, chiếc, vụ, gây, gây ra, dẫn đến, dẫn tới, mang lại, nhận được""",
    cues.AUXILIARY: "đã, sẽ, đang, vừa, sắp, vẫn, cũng, đều, từng, có thể, phải, cần",
    cues.LIGHT: """tiến hành, thực hiện, tổ chức, triển khai, bắt đầu, tiếp tục, quyết định, đi, đến, tới, về, ra, vào, lên, có,
        là, được, bị, làm, tham gia, phối hợp, tập trung, chủ động, đẩy mạnh, tăng cường, trở nên, gây, xảy ra, lên tiếng,
        hoạt động, sang, qua, thấy, ngồi, đứng, góp phần, cảm thấy, trải, trở, bước, theo, dùng, nhằm, để, nhận""",
    cues.SPEAKER: "tôi, chúng tôi, chúng ta, tớ, tao, tui, chúng em, chúng mình, bọn tôi",
    cues.TIME: """hôm, hôm nay, hôm qua, hôm kia, nay, qua, mai, sáng, trưa, chiều, tối, đêm, ngày, tuần, tháng, năm, hiện,
        hiện nay, hiện tại, lúc, hồi, giờ, bây giờ, rạng sáng, ngày mai, năm ngoái, gần đây, mới đây, vừa qua, đó, đây, khi,
        thời gian, sau đó, trước đó, cuối, đầu, này""",
    cues.EVALUATES: """nên, cần, quá, đáng, sai, vô lý, bất hợp lý, hợp lý, tốt nhất, tồi, tệ, tuyệt vời, xứng đáng, vô ích,
        sai lầm, thủ phạm, chắc chắn""",
    cues.PURPOSE: "để, nhằm, hòng",
    cues.PLACE: """việt nam, mỹ, hoa kỳ, nga, trung quốc, nhật, nhật bản, hàn quốc, triều tiên, anh, pháp, đức, ý, italy,
        tây ban nha, bồ đào nha, ukraine, israel, iran, iraq, syria, thái lan, lào, campuchia, myanmar, malaysia,
        indonesia, singapore, philippines, ấn độ, pakistan, australia, canada, brazil, argentina, thổ nhĩ kỳ, ba lan,
        đài loan, hong kong, palestine, cuba, venezuela, hà nội, đà nẵng, hải phòng, cần thơ, tp.hcm, tphcm""",
    cues.VAGUE: "một, việc, sự, họ, nó",
    cues.IF_VERB: "tính, tin, định, bàn, khỏi, mất, hết, cố, ước, bác, than, bảo, khai, kiện, lỡ, mơ, can, cai, trách, viết",
    cues.AS_PREFIX: "không, chưa, chẳng, đừng, nếu, bị, sẽ, cựu, phó, suýt, vợ, hủy, hoãn, ngừng, ngưng, cấm, theo",
    # Words that only start like a cue.
    0: """không khí, không gian, không quân, không kích, không phận, không lưu, không tặc, bị cáo, bị can, bị hại, bị đơn,
        vợ chồng, phó mặc, cựu chiến binh, theo dõi, theo đuổi, chẳng hạn, hủy diệt, hủy hoại, không ít, không ngừng""",
}
